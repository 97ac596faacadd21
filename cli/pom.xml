<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.squire</groupId>
    <artifactId>squire</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>squire-cli</artifactId>
  <name>Squire command line</name>
  <description>The tool for people, and the worker that runs launch.</description>

  <dependencies>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-core</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.lance</groupId>
      <artifactId>lance-core</artifactId>
      <exclusions>
        <exclusion>
          <groupId>org.lance</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <!-- 78 MB, and only scans need it. -->
          <groupId>org.apache.arrow</groupId>
          <artifactId>arrow-dataset</artifactId>
        </exclusion>
        <exclusion>
          <!-- This module has its own JarJniLoader. -->
          <groupId>org.questdb</groupId>
          <artifactId>jar-jni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- Failures reach the user as exceptions; the libraries' logs would only repeat them. -->
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.17</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>squire</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <descriptors>
                <descriptor>src/main/dist/assembly.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${project.build.directory}/squire/libexec/prepare</executable>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>module-boundary</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <message>A worker needs no access to Kubernetes.</message>
                  <excludes>
                    <exclude>dev.squire:squire-crds</exclude>
                    <exclude>dev.squire:squire-operator</exclude>
                    <exclude>io.fabric8</exclude>
                    <exclude>io.quarkus*</exclude>
                    <exclude>io.javaoperatorsdk</exclude>
                  </excludes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
