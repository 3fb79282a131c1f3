"""Jobs made of several searches and fetches."""
