<?xml version="1.0" encoding="UTF-8"?>
<root response="True">
  <movie id="64665" title="Midnight Cowboy" year="1969" released="25 May 1969" runtime="113 min"
         genre="Drama" director="John Schlesinger" rating="N/A" votes="N/A"/>
</root>
