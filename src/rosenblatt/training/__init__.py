"""From files to a tested model. Start at `train.py`; `recipe.py` lists the steps."""
