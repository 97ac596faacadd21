<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>dist</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>src/main/dist/squire</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <!-- Without versions, so that a rebuild replaces a library instead of adding its successor. -->
      <outputFileNameMapping>${artifact.groupId}.${artifact.artifactId}.jar</outputFileNameMapping>
    </dependencySet>
  </dependencySets>
</assembly>
