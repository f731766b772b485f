"""The staff menu's drive jobs, which `runner` executes in a child process of the daemon."""
