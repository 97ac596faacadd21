<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.squire</groupId>
    <artifactId>squire</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>squire-e2e</artifactId>
  <name>Squire end-to-end tests</name>
  <description>Tests across modules, against real servers and real Lance.</description>

  <properties>
    <!-- These need a network namespace of their own: dev/test-without-network. -->
    <test.excludedGroups>without-network</test.excludedGroups>
    <!-- Each has servers of its own, and spends so much time waiting that three fill two cores. -->
    <forkCount>3</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- The tests start the packaged operator, so this only makes Maven build it first. -->
      <groupId>dev.squire</groupId>
      <artifactId>squire-operator</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-crds</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.squire</groupId>
      <artifactId>squire-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-vertx</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.lance</groupId>
      <artifactId>lance-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>sts</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>--add-opens=java.base/java.nio=ALL-UNNAMED -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms256m -Djdk.httpclient.allowRestrictedHeaders=host</argLine>
          <classesDirectory>${project.build.outputDirectory}</classesDirectory>
          <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
          <groups>${test.groups}</groups>
          <excludedGroups>${test.excludedGroups}</excludedGroups>
          <!-- The long classes of the package "cluster" must not come last, with cores left idle. -->
          <runOrder>alphabetical</runOrder>
          <systemPropertyVariables>
            <squire.root>${project.basedir}/..</squire.root>
            <squire.unpacked>${project.basedir}/../cli/target/squire/lib/prepared</squire.unpacked>
          </systemPropertyVariables>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- A class that is asked for by name runs even if it is slow. -->
      <id>named-tests</id>
      <activation>
        <property>
          <name>it.test</name>
        </property>
      </activation>
      <properties>
        <test.groups>!node</test.groups>
      </properties>
    </profile>
  </profiles>
</project>
