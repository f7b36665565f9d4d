site_name: sibyl-hf
site_dir: build/site
strict: true
hooks: [scripts/docs_site.py]
validation:
  omitted_files: warn
  anchors: warn
theme:
  name: readthedocs
  navigation_depth: 3
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            members: false
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
