from sibyl_hf.cli.main import main

raise SystemExit(main())
