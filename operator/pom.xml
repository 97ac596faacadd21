<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.squire</groupId>
    <artifactId>squire</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>squire-operator</artifactId>
  <name>Squire operator</name>
  <description>Turns live leases into pins, and schedules into runs.</description>

  <dependencies>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-crds</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-operations</artifactId>
    </dependency>
    <!-- Lets core list a REST catalog. -->
    <dependency>
      <groupId>org.lance</groupId>
      <artifactId>lance-namespace-apache-client</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.quarkiverse.operatorsdk</groupId>
      <artifactId>quarkus-operator-sdk</artifactId>
      <version>7.7.3</version>
      <exclusions>
        <exclusion>
          <groupId>io.quarkiverse.operatorsdk</groupId>
          <artifactId>quarkus-operator-sdk-helm</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-smallrye-health</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-logging-json</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <!-- Makes Settings, with its defaults, outside Quarkus. -->
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
        <version>${quarkus.version}</version>
        <executions>
          <execution>
            <goals>
              <goal>build</goal>
            </goals>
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
                  <message>The operator never loads native Lance: a panic there would end every lease's renewals.</message>
                  <excludes>
                    <exclude>dev.squire:squire-cli</exclude>
                    <exclude>org.lance</exclude>
                    <exclude>org.apache.arrow</exclude>
                  </excludes>
                  <includes>
                    <include>org.lance:lance-namespace-apache-client</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
