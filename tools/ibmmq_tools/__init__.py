"""The tools that run tshark. All knowledge of MQ is in the plugin.

SPDX-License-Identifier: GPL-2.0-or-later
"""
