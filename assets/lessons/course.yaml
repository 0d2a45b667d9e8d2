title: Information geometry
lessons:
  - points.md
  - metric.md
  - lines.md
  - averaging.md
  - gaussian.md
  - deciding.md
  - gradient.md
  - mixtures.md
