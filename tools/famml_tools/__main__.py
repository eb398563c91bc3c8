"""`python -m famml_tools` is the `famml` command."""

from famml_tools.cli import main

if __name__ == "__main__":
    main()
