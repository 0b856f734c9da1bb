<?xml version="1.0" encoding="UTF-8"?>
<!-- After `./dev wheel`, run `mvn test` here. One test fails, to show the message. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId>
  <artifactId>sample</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <recorder.repository>${project.basedir}/../../../dist/maven</recorder.repository>
  </properties>

  <repositories>
    <repository>
      <id>jfr-recorder</id>
      <url>file://${recorder.repository}</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>jfrrecorder</groupId>
      <artifactId>jfr-recorder</artifactId>
      <version>1.0.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.13.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.3</version>
      </plugin>
    </plugins>
  </build>
</project>
