"""Pictures and pages. `scene` works out the geometry once; `plot`, `gif` and `page` only draw it."""
