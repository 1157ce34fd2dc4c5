"""What the net sees for each row, computed from nothing later than the row's origin."""
