"""The app: it shows and asks, and leaves every formula to raolab.core."""
