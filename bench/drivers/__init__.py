"""Commands for the peers that are libraries, so that every build is a whole process."""
