"""Names that Markdown, HTML or Plotly would act on. Each is short enough to be shown whole."""

COPY = "<a href='//x.invalid'>a"
FRESH = "![f](//x.invalid/f) **b**"
SECRET = "<img src=//x.invalid>"
LABEL = "<s>yes</s> :red[$x$]"
