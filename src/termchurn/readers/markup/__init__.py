"""HTML, XML, SGML and web archives."""
