# SPDX-License-Identifier: GPL-2.0

project = "arm-uncore"
highlight_language = "none"
html_show_copyright = False
html_theme_options = {"page_width": "70em"}
man_pages = [
    (
        "admin-guide/perf/arm-uncore-command",
        "uncore",
        "read the counters of Arm's SCU, L2 cache controller and CCI",
        "",
        1,
    )
]
