"""How close a release comes to each patient."""

from privacy_core.attacks.copies.closeness import views_of

__all__ = ["views_of"]
