import sys

from avrkit.commands.main import main

sys.exit(main())
