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
nav:
  - Home: index.md
  - Walkthroughs: [walkthrough-tickets.md, walkthrough-forum.md, walkthrough-hardening.md]
  - Your data: [data.md, files.md]
  - Classify: [training.md, evaluating.md, predicting.md, testing-models.md, metric.md]
  - Augment: [transforms.md, catalogue.md, writing-a-transform.md]
  - Moderate: [toxicity.md, toxicity-card.md, server.md, migration.md, space.md]
  - Results:
      - results-training.md
      - results-toxicity.md
      - results-server.md
      - results-testing.md
      - results-transforms.md
      - results-speed.md
  - Reference: [reference.md, api.md, papers.md, architecture.md, contributing.md, changelog.md, credits.md]
