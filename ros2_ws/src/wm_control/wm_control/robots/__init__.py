"""What is particular to one robot. A system's `robot` key names its module here."""
