"""An Assessment as Plotly figures and tables, with the words that explain them, for the pages."""
