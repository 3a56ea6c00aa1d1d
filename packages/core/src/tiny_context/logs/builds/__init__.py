"""What failed in a build, a test run or a CI job, where, and why.

`steps` divides a CI log. `runners`, `compilers` and `build_tools` find failures in a stretch of lines, and `junit`
in a report. `raised` reads the stack traces that they share, and `reading` puts it all together.
"""
