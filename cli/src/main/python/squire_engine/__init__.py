"""Squire's adapter for pylance. It carries out what ChildEngine.java asks, and decides nothing."""
