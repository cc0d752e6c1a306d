"""The answers about a whole roll: its table, chances, moments and ways, singly or for the cells of a sweep."""
