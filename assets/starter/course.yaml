title: My course
lessons:
  - distance.md
  - seasons.md
  # Built-in lessons can stand anywhere in this list.
  - raolab:metric
