"""`nightcast up`: all the servers on one machine."""
