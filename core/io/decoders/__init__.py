"""Picture files to their stored values: a module for each library that decodes them."""
