"""Writes MQ traffic and message files. Shares no table with the plugin."""
