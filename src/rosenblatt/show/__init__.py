"""Pictures and pages. `geometry` works out a `Scene`; `draw` and `page` only draw it. Nothing solves."""
