"""The only place that reads tables and images."""
