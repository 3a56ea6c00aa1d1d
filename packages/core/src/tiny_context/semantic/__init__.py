"""The local models of the `semantic` extra.

`catalogue` names them, `store` knows which are installed, `installing` fetches one and has `graph` convert it, and
`networks` runs it. The last two import the extra's libraries.
"""
