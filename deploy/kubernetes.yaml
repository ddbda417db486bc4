# Stateless replicas of an image from `bentoml containerize`. No container engine or cluster has run this.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mindmatter
spec:
  selector:
    matchLabels: {app: mindmatter}
  template:
    metadata:
      labels: {app: mindmatter}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "3000"}
    spec:
      terminationGracePeriodSeconds: 45
      enableServiceLinks: false # or the Service below would set MINDMATTER_PORT to an address
      securityContext:
        runAsNonRoot: true
        runAsUser: 1034 # the image's bentoml user
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: mindmatter
          image: mindmatter-service:latest # the name under which you pushed it
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          ports:
            - {name: http, containerPort: 3000}
            - {name: grpc, containerPort: 50051}
          env:
            - {name: MINDMATTER_HOST, value: 0.0.0.0}
            - {name: BENTOML_HOME, value: /tmp/bentoml} # where BentoML keeps its metrics
            - name: MINDMATTER_API_KEY
              valueFrom:
                secretKeyRef: {name: mindmatter, key: api-key, optional: true}
          resources:
            requests: {cpu: "1", memory: 600Mi}
            limits: {cpu: "2", memory: 1Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop: # lets the Service stop sending requests before the drain begins
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata:
  name: mindmatter
spec:
  selector: {app: mindmatter}
  ports:
    - {name: http, port: 3000, targetPort: http}
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mindmatter
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mindmatter}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
