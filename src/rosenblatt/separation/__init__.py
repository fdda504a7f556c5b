"""`rosenblatt.separable`: separability and logistic regression's separation, for a table.

Start at `separable.py`. It reads the data into a `table` of exact values, and makes a `comparison` for each
pair of classes. `proof/` does the mathematics, and `causes` and `coefficients` put it in terms of columns.
The result is `findings`, whose sentences `report` writes and `render` lays out as text or HTML.
"""
