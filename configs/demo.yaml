# The settings of `make demo`. pipeline.yaml lists every setting.
tables:
  include: tables/
