from phylonet_py.cli.main import main

raise SystemExit(main())
