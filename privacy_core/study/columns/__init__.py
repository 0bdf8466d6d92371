"""What each column is: an identifier, a clinical column or a gene of some layer."""
