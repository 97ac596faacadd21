package dev.squire.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceColumnDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.ValidationRule;
import io.fabric8.kubernetes.api.model.apiextensions.v1.ValidationRuleBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Generates the CRD of a resource class, and mends what Fabric8's generator gets wrong. */
final class Crds {
  private Crds() {}

  /** Writes the CRD into the directory, and returns its file. */
  static Path generate(Class<? extends HasMetadata> kind, Path directory) {
    new CRDGenerator()
        .customResourceClasses(List.of(kind))
        .withMinQuotes(true)
        .withPostProcessor(
            new CRDPostProcessor() {
              @Override
              public HasMetadata process(HasMetadata crd, String crdSpecVersion) {
                ((CustomResourceDefinition) crd)
                    .getSpec()
                    .getVersions()
                    .forEach(version -> mend(version, kind));
                return crd;
              }
            })
        .inOutputDir(directory.toFile())
        .generate();
    return directory.resolve(HasMetadata.getFullResourceName(kind) + "-v1.yml");
  }

  /** A schema and every property below it. */
  static Stream<JSONSchemaProps> walk(JSONSchemaProps schema) {
    JSONSchemaProps object = schema.getItems() == null ? schema : schema.getItems().getSchema();
    return Stream.concat(
        Stream.of(schema), object.getProperties().values().stream().flatMap(Crds::walk));
  }

  private static void mend(CustomResourceDefinitionVersion version, Class<?> kind) {
    // The generator sorts columns by their path.
    List<String> declared =
        Stream.of(kind.getAnnotationsByType(AdditionalPrinterColumn.class))
            .map(AdditionalPrinterColumn::name)
            .toList();
    version.setAdditionalPrinterColumns(
        version.getAdditionalPrinterColumns().stream()
            .sorted(
                Comparator.comparing(
                    CustomResourceColumnDefinition::getName,
                    Comparator.comparing(declared::indexOf)))
            .toList());

    JSONSchemaProps root = version.getSchema().getOpenAPIV3Schema();
    root.setDescription(kind.getAnnotation(JsonClassDescription.class).value());
    walk(root).forEach(Crds::mend);
  }

  private static void mend(JSONSchemaProps property) {
    // A record component's rule is found twice, on its field and on its accessor.
    property.setXKubernetesValidations(
        property.getXKubernetesValidations().stream().distinct().toList());
    explainPattern(property);
    if (property.getItems() != null) {
      explainPattern(property.getItems().getSchema());
    }
  }

  private static void explainPattern(JSONSchemaProps property) {
    String pattern = property.getPattern();
    if (pattern == null) {
      return;
    }
    String exists =
        pattern.equals(Schemas.TIME) ? " && timestamp(self.upperAscii()).getHours() >= 0" : "";
    List<ValidationRule> rules = new ArrayList<>(property.getXKubernetesValidations());
    rules.add(
        new ValidationRuleBuilder()
            .withRule("self.matches('%s')%s".formatted(pattern, exists))
            .withMessage(requireNonNull(Schemas.PATTERN_MESSAGES.get(pattern), pattern))
            .build());
    property.setXKubernetesValidations(rules);
    property.setPattern(null);
    property.setMaxLength(requireNonNullElse(property.getMaxLength(), 253L)); // Bounds its cost.
  }
}
