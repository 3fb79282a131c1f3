"""Arguments as people and models really send them, made exact once for every face."""
