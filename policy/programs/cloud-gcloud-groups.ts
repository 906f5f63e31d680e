/**
 * The words that name a group with queries in gcloud 588, and are no command anywhere. A word that is a command in
 * another place is listed after its parent. Groups that print credentials or start other programs are left out.
 */
export const GROUPS = `
	accelerator-types access-approval access-context-manager access-policies access-summaries account-connectors
	accounts acl-policies acls actions addons address-groups addresses adjuster admin-clusters advertised-routes
	agent-connectivity-templates agent-gateways agent-identity agent-pools agent-registry agents ai ai-platform
	ai-platform/operations ai-platform/versions ai/operations alloydb/operations android android/versions
	anywhere-caches api-configs api-gateway api-gateway/operations api-hub-instances api-keys apigee apihub
	apihub/operations apis apis/versions app app-profiles app-topology app/operations app/versions apphub
	apphub/operations applications artifacts artifacts/docker artifacts/operations artifacts/rules artifacts/versions
	aspect-types asset asset/operations assets associated-projects associations assured assured/operations attached
	attached/operations attachments attestations attestors attributes audit-logs-provider audit-manager
	audit-manager/operations audit-schedules auth-providers authorization-code authorization-policies
	authorizations authorized-orgs authorized-views authz-extensions authz-policies autokey-config automation-runs
	automations automigrationconfig autoscaling-policies aws aws/operations azure azure/operations
	backend-authentication-configs backend-buckets backend-services backup-collections backup-dr backup-dr/operations
	backup-plan-associations backup-plan-revisions backup-plans backup-schedules backup-vaults backups bare-metal
	bare-metal/operations batch batch-operations batches benchmarks beyondcorp beyondcorp/operations biglake
	biglake/hive bigtable bigtable/operations billing binauthz bindings blocks boundary bqexports bucket-operations
	buckets budgets builds capabilities catalogs categories certificate-manager certificate-manager/operations
	certificates changes channel-connections channels client-certs client-tls-policies clients cloud-bindings
	cloud-control-deployments cloud-controls cloud-locations cloudlocationfinder cloudrun cluster-director
	cluster-director/operations clusters clusterupgrade cmek-config colab collections commitments compliance-manager
	compliance-manager/operations composer composer/operations composite composite-health-checks compute/operations
	compute/routes conditions config config-management config/configurations configs connect-clusters
	connection-profiles connections connectivity-tests connectors consent-stores consumer-groups container
	container/operations conversion-workspaces cross-site-networks curations custom-intercept custom-jobs
	custom-mirroring custom-modules custom-target-types dags dashboards data-assets data-catalog data-objects
	data-products data-source-references data-sources database-migration database-migration/operations databases
	dataflow datalineage dataplane-v2-encryption dataplex dataproc dataproc/operations datascans dataset-configs
	datasets datastore datastore/operations datastream datastream/operations datastream/routes ddl delivery-pipelines
	delta-sharing dependencies deploy-policies deployment-events deployment-manager deployment-manager/operations
	deployments dest-groups destinations details developer-connect/operations developer-knowledge developers
	dicom-stores directory-policies discovered-api-observations discovered-api-operations discovered-services
	discovered-workloads disk-types disks dns-authorizations dns-keys dns-threat-detectors dns/operations documents
	domain-mappings domains domains/schema dry-run ekm-config ekm-connections encryption-config endpoint-policies
	endpoints endpoints/operations enrollments entitlements entraid-certs entries entry-groups entry-types
	environments essential-contacts etd event-types eventarc events executions external-apis external-vpn-gateways
	features federations feeds fhir-stores fields files filestore filestore/operations findings firebase
	firebase/test firestore firestore/operations firewall-endpoint-associations firewall-endpoints firewall-policies
	firewall-policies/rules firewall-rules flags fleet fleet/operations fleetobservability floorsettings folders
	forwarding-rules framework-deployments frameworks functions future-reservations gateway-security-policies
	gateway-security-policies/rules gateways gcloud/alloydb gcloud/auth gcloud/compute gcloud/deploy
	gcloud/developer-connect gcloud/dns gcloud/iam gcloud/pubsub gcloud/run gcloud/sql gcloud/transfer
	git-repository-links global-vm-extension-policies glossaries google-api-sources google-channels grants groups
	grpc-routes health-aggregation-policies health-checks health-sources healthcare healthcare/operations
	hl7v2-stores hmac holds host-project-registrations hosts hot-tablets hp-tuning-jobs http-health-checks
	http-routes https-health-checks hub hub/operations hubs iac-validation-reports iap iap/tcp iap/web iceberg
	identity identity-service ids image-imports image-streaming-cache image-views images import-jobs index-endpoints
	indexes ingress insight-type-config insights insights-configs instance-configs instance-groups
	instance-partitions instance-templates instances instant-snapshot-groups instant-snapshots intelligence-configs
	intelligence-findings intercept-deployment-groups intercept-deployments intercept-endpoint-group-associations
	intercept-endpoint-groups interconnects internal-ranges inventories inventory inventory-reports ios ios/versions
	issuance-configs job-runs jobs key-handles keyrings keys keys/operations keys/versions kms kms/operations
	l2-forwarding lakes lb-edge-extensions lb-route-extensions lb-traffic-extensions levels lineage-events links
	lite-operations lite-reservations lite-subscriptions lite-topics locales locations logging logging/metrics
	logging/operations logical-views logs lustre lustre/operations machine-image-imports machine-images machine-types
	manage managed managed-folders managed-identities managed-identities/operations managed-kafka
	managed-kafka/operations managed-rulesets managed-zones management-servers manifests mapping-rules maps
	materialized-views mcp-servers memberships memcache memcache/operations memorystore memorystore/operations mesh
	meshes message-buses metadata-jobs metastore metastore/operations method-names migration migration-jobs
	migrations mirroring-deployment-groups mirroring-deployments mirroring-endpoint-group-associations
	mirroring-endpoint-groups mirroring-rules ml model-armor model-garden model-monitoring-jobs model-server-versions
	model-servers models monitoring monitoring-points multi-cluster-services multi-region-services
	multicast-consumer-associations multicast-domain-activations multicast-domain-groups multicast-domains
	multicast-group-consumer-activations multicast-group-producer-activations multicast-group-range-activations
	multicast-group-ranges multicast-producer-associations multicloud-data-transfer-configs
	multicloud-data-transfer-supported-services muteconfigs namespaces namespaces/operations nats nats/rules
	network-attachments network-connectivity network-connectivity/operations network-edge-security-services
	network-endpoint-groups network-firewall-policies network-firewall-policies/rules network-management
	network-management/operations network-monitoring-providers network-paths network-profiles network-security
	network-security/operations network-services network-services/operations networks node-groups node-pools
	node-templates node-types notebooks notifications oauth-brands objects observability ops-agents
	org-address-groups org-policies org-security-policies org-security-policies/rules organization-events
	organization-impacts organizations os-config os-inventory os-login os-policy-assignment-reports
	os-policy-assignments os-policy-assignments/operations packages packet-mirrorings pam pam/operations
	parametermanager parameters parameters/versions patch-deployments patch-jobs peered-dns-domains peerings
	perimeters persistent-resources pipelines plugins policies policy policy-based-routes policy-bindings
	policy-orchestrators policy-tags policycontroller pools posture-deployments posture-operations posture-templates
	postures preferences preview-features previews principal-access-boundary-policies private-connections privateca
	privateca/operations processes products profiles project-configs project-feature-settings project-info
	project-views project-zonal-metadata projects proposal providers providers/operations public-advertised-prefixes
	public-delegated-prefixes queued-resources queues quotas quotas/info rbacrolebindingactuation rbacrolebindings
	realms recaptcha recent-queries recommendations recommender recommender-config record-sets redis redis/operations
	regional-endpoints regions registrations registrations/operations releases remote-locations remote-profiles
	replication repos repositories requests reservations resize-requests resource-backup-config resource-bundles
	resource-changes resource-descriptors resource-drifts resource-manager resource-policies resources
	response-policies response-policies/rules retired-resources revisions roles rollout-plans rollouts
	rolloutsequences roots route-tables route-tables/routes route-views routers runs runtime-project-attachments
	runtime-templates runtimes samples saved-queries sbom scc scc/operations scheduler scheduler/operations schedules
	schema-bundles schemas scim-tenants scopes secrets secrets/versions secure-access-connect security-gateways
	security-policies security-policies/rules security-profile-groups security-profiles semantic-governance-policies
	semantic-governance-policy-engine server-ca-certs server-certs server-tls-policies service-account
	service-accounts service-attachments service-bindings service-connection-policies service-directory
	service-extensions service-health service-lb-policies service-names service-projects services services/operations
	serving-stack-versions serving-stacks sessions settings sha shared-vpc shares single-tenant-hsm sinks slots
	snapshot-settings snapshots snoozes sole-tenancy source source-manager source-manager/operations sources spanner
	spanner/operations specs speech speech/operations splits spokes sql/operations sql/ssl ssh-keys ssl-certificates
	ssl-certs ssl-policies storage storage-pool-types storage-pools storage/data storage/operations streams
	sub-blocks subjects subjects/operations subnets subordinates subscriptions support support-access
	support-event-subscriptions supported-permissions supported-services tables tag-templates tags
	target-grpc-proxies target-http-proxies target-https-proxies target-instances target-pools target-projects
	target-ssl-proxies target-tcp-proxies target-vpn-gateways targets tasks taxonomies tcp-routes templates
	tensorboards terms terraform-versions threat-prevention tiers tls-inspection-policies tls-routes token-auth-users
	topics topologies tpu-vm tpu-vm/versions tpus tpus/versions trace-scopes transaction transcoder
	transfer/operations transports triggers trust-configs ttls tuning-jobs types ull-mirroring-engines unmanaged
	uptime url-filtering url-lists url-maps use-case user-workloads-config-maps
	users values vector-search vector-search/operations versions/operations video video/operations views violations
	vms vmware vmware/operations vpc-access vpc-access/operations vpc-flow-logs-configs vpc-peerings
	vpc-peerings/operations vpcsc-config vpn-gateways vpn-tunnels vulnerabilities vulnerability-reports
	wasm-plugin-versions wasm-plugins web-paths wire-groups workbench worker-pools workflow-templates workflows
	workforce-pools workforce-pools/operations workload-identity workload-identity-pools
	workload-identity-pools/operations workloads workspace-add-ons workstations zone-vm-extension-policies zones`;
