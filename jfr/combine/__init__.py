"""Makes one report of several: orders, selects, compares and adds them up."""
