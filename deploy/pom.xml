<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.squire</groupId>
  <artifactId>squire-image</artifactId>
  <version>0</version>
  <description>Jib's settings. Not a module: build-image lays out the layers, and then runs Jib here.</description>

  <build>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <container>
            <entrypoint>squire-operator</entrypoint>
            <user>65532:65532</user>
            <environment>
              <LC_ALL>C.UTF-8</LC_ALL>
              <SQUIRE_PYTHON>/opt/python/bin/python3</SQUIRE_PYTHON>
            </environment>
          </container>
          <extraDirectories>
            <paths>
              <path>target/layers/system</path>
              <path>target/layers/lance</path>
              <path>target/layers/python</path>
              <path>target/layers/squire</path>
            </paths>
            <permissions>
              <permission>
                <file>/**bin/*</file>
                <mode>755</mode>
              </permission>
              <permission>
                <file>/**/{ld-*,jspawnhelper}</file>
                <mode>755</mode>
              </permission>
            </permissions>
          </extraDirectories>
          <outputPaths>
            <tar>${project.build.directory}/squire-image.tar</tar>
          </outputPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
