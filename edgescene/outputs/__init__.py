"""Writers of results: tables, data files, subtitles, reports and videos."""
