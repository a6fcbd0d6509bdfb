load_from:
  - python_module:
      module_name: pipeline_assets.definitions
      location_name: docweir
