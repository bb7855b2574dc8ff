# SPDX-License-Identifier: GPL-2.0

project = "arm-uncore"
highlight_language = "none"
html_show_copyright = False
html_theme_options = {"page_width": "70em"}
