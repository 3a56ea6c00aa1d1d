"""PowerPoint 97-2003 to PPTX, following [MS-PPT]."""
