"""Other ways to combine, each a part that takes the place of one of the combiner's own.

`choices` names them and `assembly` fits them.
"""
