"""Ways to match people with rows that several attacks share, and the test of such matches against chance."""
