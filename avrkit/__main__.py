import sys

from avrkit.cli.main import main

sys.exit(main())
