"""Spreadsheet programs. Each host only translates values to and from `catalogue.reply`."""
