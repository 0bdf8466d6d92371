from dataclasses import replace

from pages.sections.models import cohort, releases
from pages.widgets.draw import fold, open_page, sections, show
from privacy_core.presentation.charts.models import GUIDE

results = open_page("Privacy models", "The formal checks that committees ask for by name.")
sections(
    "models",
    {
        "k-anonymity of the real cohort": lambda: cohort.show_anonymity(results),
        "Each release": lambda: releases.show_releases(results.assessment),
        "Removing names is not enough": lambda: releases.show_lookalikes(results.assessment),
        "Differential privacy": lambda: releases.show_budgets(results),
    },
)
fold(GUIDE.title, lambda: show(replace(GUIDE, title="")), "help")
