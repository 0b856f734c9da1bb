"""From a recording's events to series: what was taken, given back and left, for each site."""
