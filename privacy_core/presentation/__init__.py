"""An Assessment for people: its wording, its charts, and the report and the brief."""
