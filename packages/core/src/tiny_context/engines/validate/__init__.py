"""The engine of validate_file: the checks for each kind of file. Nothing here imports a parser until it is needed."""
